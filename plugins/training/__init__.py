"""What the trainers of models share."""
