from pick import pick

pick(["lentil", "tomato", "onion"], "Which soup shall we cook for the guests who come on Sunday?")
