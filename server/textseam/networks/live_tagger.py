"""The default segmenter for streams: a forward LSTM that sees a few sentences ahead."""

import torch
from torch import Tensor, nn

from textseam.networks.boundary_tagger import VERDICTS, ContentReader
from textseam.networks.recurrence import ResumableLstm
from textseam.segmentation.live_tagger import LIVE_COHESION_WIDTH, LIVE_STATE_WIDTH, LOOK_AHEAD
from textseam.segmentation.speakers import SPEAKER_CODES

_CONTENT, _WIDTH = 80, 128


class LiveTagger(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.content = ContentReader(sample, _CONTENT)
        self.speaker_vectors = nn.Embedding(SPEAKER_CODES, 8)
        self.merge = nn.Sequential(
            nn.Linear((LOOK_AHEAD + 1) * (_CONTENT + 8) + LIVE_COHESION_WIDTH, _WIDTH), nn.GELU()
        )
        self.lstm = ResumableLstm(_WIDTH, LIVE_STATE_WIDTH)
        self.judge = nn.Sequential(nn.Linear(_WIDTH + LIVE_STATE_WIDTH // 2, 64), nn.GELU(), nn.Linear(64, VERDICTS))

    def verdicts(
        self, content: Tensor, speakers: Tensor, cohesion: Tensor, state: Tensor, trust: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The same logits as `BoundaryTagger.verdicts`. `content` and `speakers` run `LOOK_AHEAD` further."""
        sentences = torch.cat([self.content(content, trust), self.speaker_vectors(speakers)], 2)
        ahead = [sentences[:, step : step + cohesion.shape[1]] for step in range(LOOK_AHEAD + 1)]
        merged = self.merge(torch.cat([*ahead, cohesion], 2))
        states, next_state = self.lstm(merged, state)
        return self.judge(torch.cat([merged, states], 2)), next_state

    def forward(self, content: Tensor, speakers: Tensor, cohesion: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        logits, next_state = self.verdicts(content, speakers, cohesion, state)
        return logits[:, :, 0], next_state
