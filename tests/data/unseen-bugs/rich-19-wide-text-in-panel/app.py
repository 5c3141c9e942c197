from rich.console import Console
from rich.panel import Panel

print("Tea house")
Console().print(Panel("Green tea\n龙井茶和茉莉花茶\nBlack tea"))
print("Open until six.")
