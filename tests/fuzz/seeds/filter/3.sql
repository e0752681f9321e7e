CCASE WHEN TRY_CAST(CAST(a AS varchar) AS bigint) % 7 = 0 THEN true ELSE coalesce(abs(TRY_CAST(CAST(b AS varchar) AS int) * -3 + 1.5) < 9e1, false) END
