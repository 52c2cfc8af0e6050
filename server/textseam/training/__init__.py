"""Training recipes, one for each model. The server never imports them."""
