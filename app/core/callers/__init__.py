"""Works out which workspace and session an agent's tool call comes from."""
