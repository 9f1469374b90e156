"""Programs that run as lanes: the recipe runner, the starter queues and the lander."""
