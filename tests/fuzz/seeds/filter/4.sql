Dtry(date_add('day', 3, date_parse(substr(CAST(a AS varchar), 1, 10), '%Y-%m-%d'))) >= timestamp '1970-01-01 00:00 Europe/Paris' - interval '2' month
