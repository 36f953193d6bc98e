"""The processes of `serve`: the supervisor, and the web server in each process that it forks."""
