select * from bid where (auction, bidder, dateTime) in (select auction, bidder, max(dateTime) from bid group by 1, 2)
