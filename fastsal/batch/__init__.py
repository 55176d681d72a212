"""Many images at once: on threads or a cluster, in bounded memory, and safe to run again."""
