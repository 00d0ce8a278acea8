"""The course around the library: workspace, exercises, slides and assignments."""
