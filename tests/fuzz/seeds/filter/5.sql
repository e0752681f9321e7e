Eregexp_like(upper(CAST(b AS varchar)), '^(A|[0-9]+)') OR lpad(replace(CAST(a AS varchar), '/', ''), 9, '0') LIKE '0_2%' ESCAPE '#'
