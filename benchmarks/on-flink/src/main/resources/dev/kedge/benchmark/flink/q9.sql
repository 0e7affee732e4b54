select id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra,
  bidder, price, bidTime, bidExtra
from (select *, row_number() over (partition by id order by price desc, bidTime) as place from timely_bid)
where place = 1
