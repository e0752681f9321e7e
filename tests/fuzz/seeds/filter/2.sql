Bconcat(CAST(a AS varchar), '-', CAST(b AS varchar)) BETWEEN '1' AND '2026-3'
