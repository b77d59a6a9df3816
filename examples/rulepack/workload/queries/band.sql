SELECT count(*), sum(e.id - a.id) FROM alarms a JOIN events e ON e.at BETWEEN a.at - 50 AND a.at + 50;
