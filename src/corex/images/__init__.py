"""From a folder of files to the frames that a model sees."""
