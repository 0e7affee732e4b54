select auction, bidder, price * 0.908 as price, `dateTime`, extra from bid
