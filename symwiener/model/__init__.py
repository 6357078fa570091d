"""The system as data: dynamics, sensors, laws and the text grammar."""
