"""The live pull, through the Connect API of Data 360."""
