Aa IS NOT NULL AND NOT (b IN (NULL, b)) OR status = 1
