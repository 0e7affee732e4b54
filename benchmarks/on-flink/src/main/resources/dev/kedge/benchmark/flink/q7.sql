select millis(window_end) as windowEnd, auction, bidder, price, `dateTime`, extra
from (
  select *, row_number() over (partition by window_start, window_end order by price desc) as place
  from tumble(table bid, descriptor(ts), interval '10' second))
where place = 1
