"""Everything between a tool and the server: routes, credentials, HTTP and its failures."""
