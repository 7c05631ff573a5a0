"""`corex.batch`: doing the runs of a batch's file, in this process or on a server."""
