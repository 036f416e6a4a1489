"""Put evidence into words and fixes, in the terms of C++ or of Numba."""
