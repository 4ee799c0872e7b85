"""Shows a model's equations, and proves them."""
