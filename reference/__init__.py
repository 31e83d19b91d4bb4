"""Reference learners: the definition of right behaviour. They need numpy and nothing else."""
