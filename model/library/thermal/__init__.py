"""What stores heat, passes it on and takes it away."""
