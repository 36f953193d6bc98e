"""A preference between two things."""
