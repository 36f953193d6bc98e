"""The questions most worth asking, kept up to date between fits, from which HITs are chosen."""
