"""The clusters of a matching project, as requesters see and mend them."""
