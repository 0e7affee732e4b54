select auction, bidder, price, channel, url, `dateTime`, extra, place
from (
  select auction, bidder, price, channel, url, `dateTime`, extra,
    row_number() over (partition by auction order by price desc) as place
  from bid)
where place <= 10
