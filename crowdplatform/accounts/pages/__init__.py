"""What every page does for its visitor: it speaks their language, and its forms act once."""
