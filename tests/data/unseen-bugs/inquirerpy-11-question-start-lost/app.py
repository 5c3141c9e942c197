from InquirerPy import inquirer

print("Picnic plans")
inquirer.checkbox(
    message="Which things go into the basket?",
    instruction="(space ticks one, enter ends the list)",
    choices=["bread", "cheese", "grapes"],
).execute()
