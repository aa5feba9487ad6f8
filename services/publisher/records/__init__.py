"""A record in public: its page, files, versions and citations."""
