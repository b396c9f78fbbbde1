"""See where every SIMD lane goes."""
