"""Results to terminal, Markdown, HTML and JUnit XML. Nothing here decides a verdict."""
