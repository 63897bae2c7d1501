"""From clang's device IR to an image for a CPU or a GPU. `pipeline.py` lists the passes."""
