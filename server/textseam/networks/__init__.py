"""PyTorch modules and their export. The server never imports them."""
