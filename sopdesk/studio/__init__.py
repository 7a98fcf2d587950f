"""Building agents: drafts and versions, models, tools and their servers, export and import."""
