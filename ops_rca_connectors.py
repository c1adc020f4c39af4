"""In a checkout, this name is the folder `connectors`. See `ops_rca_aliases`."""

from ops_rca_aliases import load_folder

load_folder(__name__)
