"""From records to pairs: finding near neighbours, measuring them, and a first model."""
