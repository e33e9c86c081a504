"""Part of a package whose kernels and launchers stand in different folders."""
