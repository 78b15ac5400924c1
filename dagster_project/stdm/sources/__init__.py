"""Where rows come from. Each source turns what it reads into an `Extract` for the lake to land."""
