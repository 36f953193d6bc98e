"""Reading pictures, sound and video, and finding the questions that show them."""
