"""The site. Its Python names are private: use the commands, the REST API or `assignment`."""
