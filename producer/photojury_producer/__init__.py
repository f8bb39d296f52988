"""The site's side of PhotoJury."""
