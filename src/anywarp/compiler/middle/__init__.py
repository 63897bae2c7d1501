"""The passes that every back end shares: CUDA's meaning, and the warp modes."""
