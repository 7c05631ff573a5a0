"""Running a job over the stage services, in this process or as a Temporal workflow."""
