"""An LSTM whose state goes in and out as one ordinary tensor, so that any server can carry a stream on."""

import torch
from torch import Tensor, nn


class ResumableLstm(nn.Module):
    def __init__(self, width: int, state_width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, state_width // 2, batch_first=True)

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        hidden, cell = (half.contiguous() for half in torch.split(state[None], self.lstm.hidden_size, 2))
        outputs, (hidden, cell) = self.lstm(inputs, (hidden, cell))
        return outputs, torch.cat([hidden, cell], 2)[0]
