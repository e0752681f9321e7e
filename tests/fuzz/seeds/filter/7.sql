Gformat_datetime(try(parse_datetime(CAST(a AS varchar), 'yyyy/MM/dd')), 'ddMM') < split_part(format('%s/%s', a, b), '/', 2)
