import sys
import time

from rich.live import Live

TOWNS = "Ely March Wisbech Spalding Boston Louth Grimsby Hull Beverley Filey Whitby Redcar"

print("Planning the route.")
stops = []
with Live(auto_refresh=False, vertical_overflow="visible") as live:
    for town in TOWNS.split()[: int(sys.argv[1])]:
        stops.append(f"Day {len(stops) + 1}: ride to {town}")
        live.update("\n".join(stops), refresh=True)
        time.sleep(0.1)
print("The route is ready.")
