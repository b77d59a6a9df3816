SELECT max(t.id + a.id + b.id + c.id)
FROM trips t
JOIN cafes a ON a.x = t.from_x AND a.y = t.from_y
JOIN cafes b ON b.x = t.via_x AND b.y = t.via_y
JOIN cafes c ON c.x = t.to_x AND c.y = t.to_y;
