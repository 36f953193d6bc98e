"""The forms that take a password, and the links with which people choose a new one."""
