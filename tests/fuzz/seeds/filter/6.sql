Fday_of_week(date_trunc('week', from_unixtime(TRY_CAST(CAST(b AS varchar) AS double) * 86400) AT TIME ZONE '+05:30')) IS DISTINCT FROM year(current_date)
