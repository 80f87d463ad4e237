"""Vstone's Sota: its wire protocol, a client, gestures and a simulator."""
