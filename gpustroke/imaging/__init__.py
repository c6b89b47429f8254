"""Operations on whole images, for NumPy and CuPy arrays alike."""
